package rdmabench.cli.log;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import rdmabench.model.Flow;
import rdmabench.spec.Metric;
import rdmabench.spec.Operation;

/** The line that names a test, such as {@code RDMA_Write Bidirectional BW Test}. */
record Title(Operation operation, Metric metric, boolean bidirectional) {
    /** The words are joined by spaces in a log, and by underscores in a JSON file. */
    static final Pattern PATTERN =
            Pattern.compile("(Send_imm|Send|RDMA_Write_imm|RDMA_Write|RDMA_Read|CMP_AND_SWAP|FETCH_AND_ADD)[ _]"
                    + "(Bidirectional[ _])?(?:Post[ _]List[ _])?(BW|Latency)[ _](?:[A-Za-z]+[ _]){0,2}Test$");

    private static final Map<String, Operation> OPERATIONS = Map.of(
            "Send", Operation.SEND,
            "Send_imm", Operation.SEND_WITH_IMMEDIATE,
            "RDMA_Write", Operation.WRITE,
            "RDMA_Write_imm", Operation.WRITE_WITH_IMMEDIATE,
            "RDMA_Read", Operation.READ,
            "CMP_AND_SWAP", Operation.COMPARE_AND_SWAP,
            "FETCH_AND_ADD", Operation.FETCH_AND_ADD);

    static Title of(MatchResult match) {
        return new Title(
                requireNonNull(OPERATIONS.get(match.group(1))),
                match.group(3).equals("BW") ? Metric.BANDWIDTH : Metric.LATENCY,
                match.group(2) != null);
    }

    /** The text does not show {@code --reversed}, so the client is taken to post the requests. */
    Flow flow() {
        return bidirectional ? Flow.BOTH : Flow.of(operation, metric, true);
    }

    /** The commands that print this title. */
    List<String> commands() {
        String ending = metric == Metric.BANDWIDTH ? "_bw" : "_lat";
        return switch (operation) {
            case SEND, SEND_WITH_IMMEDIATE -> List.of("ib_send" + ending, "raw_ethernet" + ending);
            case WRITE, WRITE_WITH_IMMEDIATE -> List.of("ib_write" + ending);
            case READ -> List.of("ib_read" + ending);
            case FETCH_AND_ADD, COMPARE_AND_SWAP -> List.of("ib_atomic" + ending);
        };
    }
}
