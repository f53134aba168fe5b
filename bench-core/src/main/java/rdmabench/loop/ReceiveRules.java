package rdmabench.loop;

/**
 * What every lane of a receiver posts and expects.
 *
 * @param quota messages for each lane
 * @param depth receives kept posted on a lane
 * @param listLength receives in one post
 * @param expectedBytes the length that each completion must report, or {@link #ANY_LENGTH}
 */
public record ReceiveRules(long quota, int depth, int listLength, int expectedBytes, boolean expectsImmediate) {
    public static final int ANY_LENGTH = -1;
}
