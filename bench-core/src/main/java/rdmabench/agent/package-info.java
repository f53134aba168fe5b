/** A host's inventory and endpoints, offered to a coordinator. The coordinator holds an {@link rdmabench.agent.Agent} for each host, picks a {@link rdmabench.agent.Link} between two, and runs a {@link rdmabench.agent.Trial} on it. */
@NullMarked
package rdmabench.agent;

import org.jspecify.annotations.NullMarked;
