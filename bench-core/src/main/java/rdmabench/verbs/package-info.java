/** Owned handles over libibverbs and librdmacm, and requests prepared for the measured loops. Close a child before its parent. */
@NullMarked
package rdmabench.verbs;

import org.jspecify.annotations.NullMarked;
