package rdmabench.model;

import rdmabench.spec.Metric;
import rdmabench.spec.Operation;

/** The direction of the payload between a link's ends. For a latency or an atomic, it is the direction of the request. */
public enum Flow {
    A_TO_B,
    B_TO_A,
    BOTH;

    /** The flow of a one-way test, given which end posts its requests. */
    public static Flow of(Operation operation, Metric metric, boolean postedByA) {
        boolean payloadComesBack = operation == Operation.READ && metric == Metric.BANDWIDTH;
        return postedByA != payloadComesBack ? A_TO_B : B_TO_A;
    }
}
