/** Hosts, ports, measurements, findings and runs, as typed records. */
@NullMarked
package rdmabench.model;

import org.jspecify.annotations.NullMarked;
