/** The coordinator of many agents: it plans rounds of pairs, and finds the port, host or path that is at fault. */
@NullMarked
package rdmabench.fabric;

import org.jspecify.annotations.NullMarked;
