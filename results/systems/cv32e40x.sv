// CV32E40X as it is released, on a RAM port for each bus, and the exported coprocessor.
module system (input logic clk);
    logic        rst, irq, fetch, fetch_granted, fetch_done, access, access_granted, access_done, we;
    logic [3:0]  lanes;
    logic [31:0] fetch_address, fetch_word, address, write_word, read_word;

    surroundings around (.*, .write_lanes(we ? lanes : 4'b0));

    if_xif #(.X_NUM_RS(3)) xif ();

`ifdef WITH_COPROCESSOR
    localparam bit X_EXT = 1;
    pqcore_cv32e40x coprocessor (
        .clk_i(clk), .rst_ni(!rst),
        .xif_compressed_if(xif), .xif_issue_if(xif), .xif_commit_if(xif), .xif_mem_if(xif),
        .xif_result_if(xif),
        .ex_ready(core.ex_ready), .id_ex_pipe(core.id_ex_pipe), .ex_wb_pipe(core.ex_wb_pipe)
    );
`else
    localparam bit X_EXT = 0;
`endif

    cv32e40x_core #(.X_EXT(X_EXT), .X_NUM_RS(3)) core (
        .clk_i(clk), .rst_ni(!rst), .scan_cg_en_i(1'b0), .fetch_enable_i(1'b1),
        .boot_addr_i(32'h80000000), .mtvec_addr_i(32'h80000080),
        .instr_req_o(fetch), .instr_gnt_i(fetch_granted), .instr_rvalid_i(fetch_done),
        .instr_addr_o(fetch_address), .instr_rdata_i(fetch_word), .instr_err_i(1'b0),
        .data_req_o(access), .data_gnt_i(access_granted), .data_rvalid_i(access_done),
        .data_addr_o(address), .data_be_o(lanes), .data_we_o(we), .data_wdata_o(write_word),
        .data_rdata_i(read_word), .data_err_i(1'b0), .data_exokay_i(1'b0),
        .xif_compressed_if(xif), .xif_issue_if(xif), .xif_commit_if(xif), .xif_mem_if(xif),
        .xif_mem_result_if(xif), .xif_result_if(xif),
        .irq_i(32'(irq) << 7), .fencei_flush_ack_i(1'b1), .debug_req_i(1'b0)
    );
endmodule
