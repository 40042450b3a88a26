// The generated core, on a RAM port for each bus. Each acknowledge comes from a register.
module system (input logic clk);
    logic        rst, irq, icyc, iack, dcyc, dack, we;
    logic [3:0]  sel;
    logic [31:0] iadr, idat, dadr, written, read;

    surroundings around (
        .clk, .rst, .irq,
        .fetch(icyc && !iack), .fetch_address(iadr), .fetch_granted(), .fetch_done(iack),
        .fetch_word(idat),
        .access(dcyc && !dack), .address(dadr), .write_lanes(we ? sel : 4'b0), .write_word(written),
        .access_granted(), .access_done(dack), .read_word(read)
    );

    pqcore
`ifdef WITH_TCM
    #(.TCM_FILE("image.hex"))
`endif
    core (
        .clk, .rst,
        .ibus_cyc_o(icyc), .ibus_stb_o(), .ibus_we_o(), .ibus_adr_o(iadr), .ibus_sel_o(),
        .ibus_dat_o(), .ibus_dat_i(idat), .ibus_ack_i(iack), .ibus_err_i(1'b0),
        .dbus_cyc_o(dcyc), .dbus_stb_o(), .dbus_we_o(we), .dbus_adr_o(dadr), .dbus_sel_o(sel),
        .dbus_dat_o(written), .dbus_dat_i(read), .dbus_ack_i(dack), .dbus_err_i(1'b0),
        .irq_software(1'b0), .irq_timer(irq), .irq_external(1'b0)
    );
endmodule
