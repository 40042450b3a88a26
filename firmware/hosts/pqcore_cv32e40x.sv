// Joins pqcore_coprocessor to the eXtension interface of CV32E40X 0.6.
//
// That release departs from its own specification in three ways, and each would give wrong results.
// This module makes up for them, for which it needs three signals from inside the core.
//
//   1. It offers an instruction while its EX stage is still busy. The operands are then not final,
//      and it forgets `writeback`. So the offer is hidden until EX is ready.
//   2. It does not forward rs3, but calls it valid. So rs3 waits for an older write to it.
//   3. It can give two instructions in flight the same id. So they are numbered again here.
module pqcore_cv32e40x import cv32e40x_pkg::*; (
    input logic clk_i,
    input logic rst_ni,  // low for at least one rising edge of clk_i

    if_xif.coproc_compressed xif_compressed_if,
    if_xif.coproc_issue      xif_issue_if,
    if_xif.coproc_commit     xif_commit_if,
    if_xif.coproc_mem        xif_mem_if,
    if_xif.coproc_result     xif_result_if,

    // The signals of these names in cv32e40x_core.
    input logic        ex_ready,
    input id_ex_pipe_t id_ex_pipe,
    input ex_wb_pipe_t ex_wb_pipe
);
    localparam int OPERANDS = {operands};  // the least X_NUM_RS of the core and of if_xif
    localparam int ID_WIDTH = {id_width};

    logic [4:0] rs3;
    logic       rs3_is_stale;
    assign rs3 = xif_issue_if.issue_req.instr[31:27];
    assign rs3_is_stale = rs3 != 0 && (
        (id_ex_pipe.instr_valid && id_ex_pipe.rf_we && id_ex_pipe.rf_waddr == rs3) ||
        (ex_wb_pipe.instr_valid && ex_wb_pipe.rf_we && ex_wb_pipe.rf_waddr == rs3));

    // The core commits in the order of issue, and takes results in that order without their ids.
    logic [ID_WIDTH-1:0] issue_id, commit_id;
    always_ff @(posedge clk_i) begin
        if (xif_issue_if.issue_valid && xif_issue_if.issue_ready) issue_id <= issue_id + 1'b1;
        if (xif_commit_if.commit_valid) commit_id <= commit_id + 1'b1;
        if (!rst_ni) {issue_id, commit_id} <= '0;
    end

    logic        ready, accept, writeback, result_we;
    logic [4:0]  result_rd;
    logic [31:0] result_data;
    pqcore_coprocessor coprocessor (
        .clk                 (clk_i),
        .rst                 (!rst_ni),
        .issue_valid         (xif_issue_if.issue_valid && ex_ready),
        .issue_ready         (ready),
        .issue_req_instr     (xif_issue_if.issue_req.instr),
        .issue_req_id        (issue_id),
        .issue_req_rs        (xif_issue_if.issue_req.rs[OPERANDS-1:0]),
        .issue_req_rs_valid  (OPERANDS'({!rs3_is_stale, 2'b11})),
        .issue_resp_accept   (accept),
        .issue_resp_writeback(writeback),
        .commit_valid        (xif_commit_if.commit_valid),
        .commit_id           (commit_id),
        .commit_kill         (xif_commit_if.commit.commit_kill),
        .result_valid        (xif_result_if.result_valid),
        .result_ready        (xif_result_if.result_ready),
        .result_id           (),
        .result_data         (result_data),
        .result_rd           (result_rd),
        .result_we           (result_we)
    );

    assign xif_issue_if.issue_ready = ready && ex_ready;
    assign xif_issue_if.issue_resp = '{accept: accept, writeback: writeback, default: '0};
    assign xif_result_if.result = '{data: result_data, rd: result_rd, we: result_we, default: '0};

    // It has no compressed instructions, and does not use memory.
    assign xif_compressed_if.compressed_ready = 1'b1;
    assign xif_compressed_if.compressed_resp = '0;
    assign xif_mem_if.mem_valid = 1'b0;
    assign xif_mem_if.mem_req = '0;
endmodule
