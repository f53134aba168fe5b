/** The coordinator: it chooses ports, pairs and probes them, measures and records. */
@NullMarked
package rdmabench.campaign;

import org.jspecify.annotations.NullMarked;
