package rdmabench.cli.compare;

import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;

/**
 * A measurement, and where it came from.
 *
 * @param run the index of its run; the new run is the last
 */
record Sample(int run, LinkResult link, Measurement measurement) {}
