/** The {@code fabric} command. */
@NullMarked
package rdmabench.cli.fabric;

import org.jspecify.annotations.NullMarked;
