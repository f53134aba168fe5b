/** The commands {@code serve}, {@code check} and {@code soak}. */
@NullMarked
package rdmabench.cli.check;

import org.jspecify.annotations.NullMarked;
