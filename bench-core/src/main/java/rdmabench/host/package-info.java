/** What a host has and how it is set up, what its links can carry, and what is wrong with them. The records are stored in result documents. An empty optional is evidence that could not be read. */
@NullMarked
package rdmabench.host;

import org.jspecify.annotations.NullMarked;
