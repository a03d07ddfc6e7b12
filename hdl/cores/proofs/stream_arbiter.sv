// Each word out is one word in, in the same cycle, and a waiting side lets at most one word pass.
module proof (
    input clock, reset, left_valid, right_valid, out_ready, input [3:0] left_data, right_data
);
    wire left_ready, right_ready, out_valid, left_holds, right_holds, output_holds;
    wire [3:0] out_data;
    stream_arbiter core (
        .clock, .reset,
        .left$valid(left_valid), .left$ready(left_ready), .left$data(left_data),
        .right$valid(right_valid), .right$ready(right_ready), .right$data(right_data),
        .outlet$valid(out_valid), .outlet$ready(out_ready), .outlet$data(out_data)
    );
    holds left (clock, reset, left_valid, left_ready, left_data, left_holds);
    holds right (clock, reset, right_valid, right_ready, right_data, right_holds);
    holds held (clock, reset, out_valid, out_ready, out_data, output_holds);

    wire [1:0] takes = {right_valid && right_ready, left_valid && left_ready};
    wire [1:0] is_passed_over = {right_valid, left_valid} & ~takes & {2{out_ready}};
    reg [1:0] was_passed_over = 0;
    always @(posedge clock) was_passed_over <= reset ? 2'b00 : is_passed_over;

    always @* begin
        assume (left_holds && right_holds);
        assert (output_holds);
        assert (takes != 2'b11 && (takes != 0) == (out_valid && out_ready));
        assert (!takes[0] || out_data == left_data);
        assert (!takes[1] || out_data == right_data);
        assert ((was_passed_over & is_passed_over) == 0);
    end
endmodule
