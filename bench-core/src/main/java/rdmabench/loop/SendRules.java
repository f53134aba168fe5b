package rdmabench.loop;

/**
 * How every lane of a sender posts.
 *
 * @param quota messages for each lane
 * @param depth the most messages in flight on a lane
 * @param listLength messages in one post
 * @param moderation messages for each one that is signalled
 */
public record SendRules(long quota, int depth, int listLength, int moderation) {}
