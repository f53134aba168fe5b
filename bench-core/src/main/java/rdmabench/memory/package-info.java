/** Where a buffer lives, and its registration with the adapter. */
@NullMarked
package rdmabench.memory;

import org.jspecify.annotations.NullMarked;
