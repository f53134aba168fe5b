/** Carries out a coordinator's commands on this host. */
@NullMarked
package rdmabench.agent.server;

import org.jspecify.annotations.NullMarked;
