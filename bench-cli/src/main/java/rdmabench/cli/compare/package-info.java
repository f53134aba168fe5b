/** The command that sets two runs side by side. */
@NullMarked
package rdmabench.cli.compare;

import org.jspecify.annotations.NullMarked;
