/** A coordinator's handles on agents, and on the tests between their ports. */
@NullMarked
package rdmabench.agent.client;

import org.jspecify.annotations.NullMarked;
