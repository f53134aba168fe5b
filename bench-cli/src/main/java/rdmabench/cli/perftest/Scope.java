package rdmabench.cli.perftest;

import rdmabench.spec.Metric;
import rdmabench.spec.Operation;

/** The commands that an option applies to. */
enum Scope {
    EVERY,
    BW,
    LAT,
    SEND,
    WRITE,
    ATOMIC,
    SEND_OR_WRITE,
    READ_OR_ATOMIC,
    NOT_ATOMIC,
    SEND_BW,
    SEND_OR_WRITE_BW,
    NOT_SEND_BW,
    NOT_ATOMIC_BW,
    NOT_WRITE_LAT,
    NULL_REGION,
    RAW,
    RAW_BW;

    boolean includes(Tool tool) {
        Operation operation = tool.operation();
        boolean bandwidth = tool.metric() == Metric.BANDWIDTH;
        return switch (this) {
            case EVERY -> true;
            case RAW -> tool.isRaw();
            case RAW_BW -> tool == Tool.RAW_ETHERNET_BW;
            case BW -> bandwidth;
            case LAT -> !bandwidth;
            case SEND -> operation.isSend();
            case WRITE -> operation.isWrite();
            case ATOMIC -> operation.isAtomic();
            case SEND_OR_WRITE -> !operation.fetches();
            case READ_OR_ATOMIC -> operation.fetches();
            case NOT_ATOMIC -> !operation.isAtomic();
            case SEND_BW -> tool == Tool.IB_SEND_BW;
            case SEND_OR_WRITE_BW -> bandwidth && !operation.fetches();
            case NOT_SEND_BW -> bandwidth && !operation.isSend();
            case NOT_ATOMIC_BW -> bandwidth && !operation.isAtomic();
            case NOT_WRITE_LAT -> tool != Tool.IB_WRITE_LAT;
            case NULL_REGION -> operation.isWrite() || operation == Operation.READ;
        };
    }
}
