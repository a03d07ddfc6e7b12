module proof (input clock, reset, picks, in_valid, out_ready, input [3:0] in_data);
    wire in_ready, out_valid, follows, roomy;
    wire [3:0] out_data, word;
    wire [4:0] count, ahead;
    stream_fifo core (
        .clock, .reset, .roomy,
        .inlet$valid(in_valid), .inlet$ready(in_ready), .inlet$data(in_data),
        .outlet$valid(out_valid), .outlet$ready(out_ready), .outlet$data(out_data)
    );
    queue_contract contract (.*);

    // Induction needs to know where a word is while it is out of sight.
    (* hierconn *) wire [3:0] \core.head$q , \core.tail$q ;
    (* hierconn *) wire [4:0] \core.level$q ;
    (* hierconn *) wire [3:0]
        \core.words.words[0] , \core.words.words[1] , \core.words.words[2] , \core.words.words[3] ,
        \core.words.words[4] , \core.words.words[5] , \core.words.words[6] , \core.words.words[7] ,
        \core.words.words[8] , \core.words.words[9] , \core.words.words[10] , \core.words.words[11] ,
        \core.words.words[12] , \core.words.words[13] , \core.words.words[14] , \core.words.words[15] ;
    wire [63:0] words = {
        \core.words.words[15] , \core.words.words[14] , \core.words.words[13] , \core.words.words[12] ,
        \core.words.words[11] , \core.words.words[10] , \core.words.words[9] , \core.words.words[8] ,
        \core.words.words[7] , \core.words.words[6] , \core.words.words[5] , \core.words.words[4] ,
        \core.words.words[3] , \core.words.words[2] , \core.words.words[1] , \core.words.words[0]
    };
    wire [3:0] place = \core.head$q + ahead[3:0], span = \core.tail$q - \core.head$q ;
    always @* begin
        assert (count <= 16 && in_ready == (count < 16) && roomy == (count < 8));
        assert (\core.level$q == count && span == count[3:0]);
        assert (!follows || words[4 * place +: 4] == word);
    end
endmodule
