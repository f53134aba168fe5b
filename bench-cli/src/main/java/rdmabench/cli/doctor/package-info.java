/** The command that examines this host. */
@NullMarked
package rdmabench.cli.doctor;

import org.jspecify.annotations.NullMarked;
