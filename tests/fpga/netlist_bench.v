// RAM and a terminal around the SoC's netlist. Prints what the program prints.
module bench;
  parameter RAM_WORDS = 16384, MAX_CYCLES = 50000;

  reg clk = 0, rst = 1, valid = 0, done = 0;
  reg [31:0] ram[0:RAM_WORDS-1];
  reg [31:0] word = 0, read_data = 0;
  wire [31:0] pc, address, write_data;
  wire [7:0] character;
  wire [3:0] lanes;
  wire request, write, send, finished;
  integer cycle = 0, lane;

  top soc (
      .clk(clk), .rst(rst), .external_interrupt(1'b0), .finished(finished),
      .ram_fetch__address(pc), .ram_fetch__valid(valid), .ram_fetch__word(word),
      .ram_data__request(request), .ram_data__address(address), .ram_data__write(write),
      .ram_data__byte_enables(lanes), .ram_data__write_data(write_data),
      .ram_data__done(done), .ram_data__read_data(read_data),
      .serial__send(send), .serial__send_data(character), .serial__can_send(1'b1),
      .serial__received(1'b0), .serial__received_data(8'b0), .serial__overrun(1'b0),
      .serial__line_break(1'b0)
  );

  initial $readmemh("ram.hex", ram);
  always #5 clk = !clk;

  always @(posedge clk) begin
    cycle <= cycle + 1;
    rst <= cycle < 4;
    valid <= !rst;
    word <= ram[(pc >> 2) % RAM_WORDS];
    done <= request && !rst;
    read_data <= ram[(address >> 2) % RAM_WORDS];
    for (lane = 0; lane < 4; lane = lane + 1)
      if (request && write && lanes[lane])
        ram[(address >> 2) % RAM_WORDS][8*lane+:8] <= write_data[8*lane+:8];
    if (send) $write("%c", character);
    if (finished || cycle == MAX_CYCLES) $finish;
  end
endmodule
