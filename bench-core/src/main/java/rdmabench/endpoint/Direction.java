package rdmabench.endpoint;

/** Which of an end's completions are meant. */
enum Direction {
    SENT,
    RECEIVED
}
