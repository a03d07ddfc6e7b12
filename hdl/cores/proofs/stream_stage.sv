module proof (input clock, reset, picks, in_valid, out_ready, input [3:0] in_data);
    wire in_ready, out_valid, follows;
    wire [3:0] out_data, word;
    wire [4:0] count, ahead;
    stream_stage core (
        .clock, .reset,
        .inlet$valid(in_valid), .inlet$ready(in_ready), .inlet$data(in_data),
        .outlet$valid(out_valid), .outlet$ready(out_ready), .outlet$data(out_data)
    );
    queue_contract contract (.*);

    // Induction needs to know where a word is while it is out of sight.
    (* hierconn *) wire [3:0] \core.second$q ;
    always @* begin
        assert (count <= 2 && in_ready == (count < 2));
        assert (!follows || ahead != 1 || \core.second$q == word);
    end
endmodule
