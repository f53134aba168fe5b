/** perftest's commands: their options, and their output to the byte. */
@NullMarked
package rdmabench.cli.perftest;

import org.jspecify.annotations.NullMarked;
