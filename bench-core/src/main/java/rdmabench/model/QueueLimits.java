package rdmabench.model;

/**
 * The largest queues that an adapter allows.
 *
 * @param depth work requests in one send or receive queue
 * @param completions entries in one CQ
 * @param outstandingReads reads in flight on one QP
 */
public record QueueLimits(int depth, int completions, int outstandingReads) {}
