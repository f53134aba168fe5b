package rdmabench.model;

/**
 * How many ports a run tested, and how many it did not.
 *
 * @param leftOut active ports that were not tested
 */
public record Coverage(int tested, int down, int leftOut) {}
