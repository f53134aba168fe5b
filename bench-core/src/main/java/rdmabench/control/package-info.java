/** The channels over which two ends arrange a test. */
@NullMarked
package rdmabench.control;

import org.jspecify.annotations.NullMarked;
