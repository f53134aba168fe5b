package rdmabench.loop;

/** Which of an end's completions are meant. */
public enum Direction {
    SENT,
    RECEIVED
}
