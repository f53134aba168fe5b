/** The messages between a coordinator and an agent, and their limits. */
@NullMarked
package rdmabench.agent.protocol;

import org.jspecify.annotations.NullMarked;
