// One reader of a fork is given each word exactly once, before that word leaves the inlet.
module reader_contract (
    input clock, reset, in_valid, in_ready, input [3:0] in_data,
    input valid, ready, input [3:0] data, output reg has_it = 0, output is_done
);
    wire output_holds;
    holds held (clock, reset, valid, ready, data, output_holds);
    assign is_done = has_it || (valid && ready);
    always @(posedge clock) has_it <= !reset && is_done && !(in_valid && in_ready);
    always @* begin
        assert (output_holds);
        assert (valid == (in_valid && !has_it));
        assert (!valid || data == in_data);
    end
endmodule

module proof (input clock, reset, in_valid, left_ready, right_ready, input [3:0] in_data);
    wire in_ready, input_holds, left_valid, right_valid;
    wire [3:0] left_data, right_data;
    wire [1:0] has_it, is_done;
    stream_fork core (
        .clock, .reset,
        .inlet$valid(in_valid), .inlet$ready(in_ready), .inlet$data(in_data),
        .left$valid(left_valid), .left$ready(left_ready), .left$data(left_data),
        .right$valid(right_valid), .right$ready(right_ready), .right$data(right_data)
    );
    holds held (clock, reset, in_valid, in_ready, in_data, input_holds);
    reader_contract left (
        .*, .valid(left_valid), .ready(left_ready), .data(left_data),
        .has_it(has_it[0]), .is_done(is_done[0])
    );
    reader_contract right (
        .*, .valid(right_valid), .ready(right_ready), .data(right_data),
        .has_it(has_it[1]), .is_done(is_done[1])
    );

    (* hierconn *) wire \core.left_has_it$q , \core.right_has_it$q ;
    always @* begin
        assume (input_holds);
        assert ((in_valid && in_ready) == (in_valid && &is_done));
        assert (has_it == {\core.right_has_it$q , \core.left_has_it$q });
    end
endmodule
