// PicoRV32 with its fastest options, and the exported coprocessor on PCPI.
module system (input logic clk);
    logic        rst, irq, trap, valid, done;
    logic [3:0]  lanes;
    logic [31:0] address, written, read;

    surroundings around (
        .clk, .rst, .irq,
        .fetch(1'b0), .fetch_address(32'b0), .fetch_granted(), .fetch_done(), .fetch_word(),
        .access(valid && !done), .address, .write_lanes(lanes), .write_word(written),
        .access_granted(), .access_done(done), .read_word(read)
    );

    logic        pcpi_valid, pcpi_wr, pcpi_wait, pcpi_ready;
    logic [31:0] pcpi_insn, pcpi_rs1, pcpi_rs2, pcpi_rd;
`ifdef WITH_COPROCESSOR
    pqcore_coprocessor coprocessor (.*);
`else
    assign {pcpi_wr, pcpi_wait, pcpi_ready, pcpi_rd} = '0;
`endif

    picorv32 #(
        .ENABLE_PCPI(1), .ENABLE_FAST_MUL(1), .ENABLE_DIV(1), .BARREL_SHIFTER(1), .ENABLE_IRQ(1),
        .LATCHED_IRQ(~32'h80), .PROGADDR_RESET(32'h80000000), .PROGADDR_IRQ(32'h80000080)
    ) core (
        .clk, .resetn(!rst), .trap, .irq(32'(irq) << 7),
        .mem_valid(valid), .mem_ready(done), .mem_addr(address), .mem_wdata(written),
        .mem_wstrb(lanes), .mem_rdata(read),
        .pcpi_valid, .pcpi_insn, .pcpi_rs1, .pcpi_rs2, .pcpi_wr, .pcpi_rd, .pcpi_wait, .pcpi_ready
    );

    always_ff @(posedge clk) if (!rst && trap) $fatal(1, "the core halted");
endmodule
