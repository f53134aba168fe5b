/** perftest's commands: their options, and output that matches perftest's byte for byte. */
@NullMarked
package rdmabench.cli.perftest;

import org.jspecify.annotations.NullMarked;
