// What the stream primitives promise. Each proof starts from reset, and lets reset come again.

// A word that is offered and not taken is offered again, unchanged.
module holds (input clock, reset, valid, ready, input [3:0] data, output ok);
    reg was_stalled = 0;
    reg [3:0] offered;
    always @(posedge clock) begin
        was_stalled <= !reset && valid && !ready;
        offered <= data;
    end
    assign ok = !was_stalled || (valid && data == offered);
endmodule

// A queue gives exactly the words that it took, in order, and offers one whenever it has one.
//
// The solver may pick any word to follow. That word must be the one on offer once all those ahead
// of it have left, so a word that is lost, repeated or moved is a counterexample.
module queue_contract (
    input clock, reset, picks,
    input in_valid, in_ready, input [3:0] in_data,
    input out_valid, out_ready, input [3:0] out_data,
    output reg [4:0] count = 0, output reg follows = 0, output reg [4:0] ahead, output reg [3:0] word
);
    wire takes = in_valid && in_ready, gives = out_valid && out_ready;
    wire output_holds;
    holds held (clock, reset, out_valid, out_ready, out_data, output_holds);

    always @(posedge clock) begin
        count <= count + takes - gives;
        if (!follows) begin
            follows <= picks && takes;
            ahead <= count - gives;
            word <= in_data;
        end else if (gives) begin
            follows <= ahead != 0;
            ahead <= ahead - 1;
        end
        if (reset) {count, follows} <= 0;
    end

    always @* begin
        assert (output_holds);
        assert (out_valid == (count != 0));
        assert (!follows || ahead < count);
        assert (!follows || ahead != 0 || out_data == word);
    end
endmodule
