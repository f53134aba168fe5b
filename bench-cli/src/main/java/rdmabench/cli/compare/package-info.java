/** The {@code compare} command. */
@NullMarked
package rdmabench.cli.compare;

import org.jspecify.annotations.NullMarked;
