/** The entry point, and what all commands share. */
@NullMarked
package rdmabench.cli;

import org.jspecify.annotations.NullMarked;
