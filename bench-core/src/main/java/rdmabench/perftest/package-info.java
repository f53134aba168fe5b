/** perftest's handshake and run order, for every release from 6.06 to 6.29. */
@NullMarked
package rdmabench.perftest;

import org.jspecify.annotations.NullMarked;
