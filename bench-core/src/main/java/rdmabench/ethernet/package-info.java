/** The frames of a raw Ethernet test, and the flow rules that take them in. */
@NullMarked
package rdmabench.ethernet;

import org.jspecify.annotations.NullMarked;
