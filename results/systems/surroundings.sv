// What every system has around its core: a RAM with two ports, a device, and a timer.
// Each port takes a request when it is granted, and answers in the next cycle.
module surroundings (
    input  logic        clk,
    output logic        rst,
    output logic        irq,

    input  logic        fetch,
    input  logic [31:0] fetch_address,
    output logic        fetch_granted,
    output logic        fetch_done,
    output logic [31:0] fetch_word,

    input  logic        access,
    input  logic [31:0] address,
    input  logic [3:0]  write_lanes,
    input  logic [31:0] write_word,
    output logic        access_granted,
    output logic        access_done,
    output logic [31:0] read_word
);
    localparam logic [31:0] PRINT = 32'h10000000, FINISH = PRINT + 4, SILENCE = PRINT + 8;

    logic [31:0] ram[1 << 16];  // at 0x80000000
    int tick = 0, waits = 0, limit = 0, cycle = 0, next_tick = 0;
    logic [31:0] dice = 1;
    initial begin
        $readmemh("image.hex", ram);
        void'($value$plusargs("tick=%d", tick));
        void'($value$plusargs("waits=%d", waits));
        void'($value$plusargs("limit=%d", limit));
    end

    assign rst = cycle < 4;
    assign fetch_granted = waits == 0 || dice[3] || dice[9];
    assign access_granted = waits == 0 || dice[17];

    always_ff @(posedge clk) begin
        cycle <= cycle + 1;
        dice <= dice * 1664525 + 1013904223 ^ dice >> 15;
        if (cycle == limit) $fatal(1, "the program did not end");
        if (tick != 0 && cycle == next_tick) irq <= 1;

        fetch_done <= fetch && fetch_granted;
        fetch_word <= ram[fetch_address[17:2]];
        access_done <= access && access_granted;
        read_word <= ram[address[17:2]];
        if (access && access_granted && write_lanes != 0) begin
            for (int lane = 0; lane < 4; lane++)
                if (address[31] && write_lanes[lane])
                    ram[address[17:2]][8*lane+:8] <= write_word[8*lane+:8];
            if (address == PRINT) $display("= %08x", write_word);
            if (address == FINISH) $finish;
            if (address == SILENCE) begin
                irq <= 0;
                next_tick <= cycle + 1 + int'(dice[30:8]) % (tick + 1);
            end
        end
    end
endmodule
