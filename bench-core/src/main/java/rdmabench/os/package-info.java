/** The operating system: native calls, raw memory, CPU affinity and sysfs. */
@NullMarked
package rdmabench.os;

import org.jspecify.annotations.NullMarked;
