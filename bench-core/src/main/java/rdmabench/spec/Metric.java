package rdmabench.spec;

/** What a test measures. */
public enum Metric {
    BANDWIDTH,
    LATENCY
}
