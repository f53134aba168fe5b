/** Turns samples into statistics, and holds the results. */
@NullMarked
package rdmabench.result;

import org.jspecify.annotations.NullMarked;
