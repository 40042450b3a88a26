// Someone else's SoC: RAM at 0x20000000, a device at 0x40000000, and errors elsewhere.
// Both ports get random wait states. Read data is X unless it is acknowledged.
module soc;
    localparam [31:0] PRINT = 32'h40000000, IRQ = 32'h40000004, FINISH = 32'h40000008;
    localparam [15:0] RAM = 16'h2000;

    reg clk = 0, rst = 1;
    always #1 clk = !clk;

    reg [31:0] ram[0:16383];
    initial $readmemh("program.hex", ram);

    reg [31:0] dice = 1, cycles = 0;
    reg [2:0] irq = 0;
    wire icyc, istb, dcyc, dstb, we;
    wire [31:0] iadr, dadr, written;
    wire [3:0] sel;
    wire iends = icyc && istb && dice[3], dends = dcyc && dstb && dice[17];
    wire iack = iends && iadr[31:16] == RAM;
    wire dack = dends && (dadr[31:16] == RAM || dadr[31:4] == PRINT[31:4]);

    pqcore core (
        .clk(clk), .rst(rst),
        .ibus_cyc_o(icyc), .ibus_stb_o(istb), .ibus_we_o(), .ibus_adr_o(iadr), .ibus_sel_o(),
        .ibus_dat_o(), .ibus_dat_i(iack ? ram[iadr[15:2]] : 32'bx),
        .ibus_ack_i(iack), .ibus_err_i(iends && !iack),
        .dbus_cyc_o(dcyc), .dbus_stb_o(dstb), .dbus_we_o(we), .dbus_adr_o(dadr), .dbus_sel_o(sel),
        .dbus_dat_o(written), .dbus_dat_i(dack && !we ? ram[dadr[15:2]] : 32'bx),
        .dbus_ack_i(dack), .dbus_err_i(dends && !dack),
        .irq_software(irq[0]), .irq_timer(irq[1]), .irq_external(irq[2])
    );

    wire [31:0] step1 = dice ^ (dice << 13), step2 = step1 ^ (step1 >> 17);
    integer lane;
    always @(posedge clk) begin
        rst <= 0;
        dice <= step2 ^ (step2 << 5);
        cycles <= cycles + 1;
        if (dice[31:23] == 0) irq[1] <= 1;  // the timer strikes at random, inside the NTTs too
        if (dack && we) begin
            if (dadr == PRINT) $display("= %0d", written);
            if (dadr == IRQ) irq <= written[2:0];
            if (dadr == FINISH) $finish;
            for (lane = 0; lane < 4; lane = lane + 1)
                if (dadr[31:16] == RAM && sel[lane])
                    ram[dadr[15:2]][8*lane+:8] <= written[8*lane+:8];
        end
        if (^{icyc, dcyc, iadr, dadr, sel} === 1'bx || cycles == 200000) begin
            $display("undefined or stuck in cycle %0d", cycles);
            $finish;
        end
    end
endmodule
