/** Man pages and shell completion, made from picocli's model of the commands when the packages are built. */
@NullMarked
package rdmabench.cli.manual;

import org.jspecify.annotations.NullMarked;
