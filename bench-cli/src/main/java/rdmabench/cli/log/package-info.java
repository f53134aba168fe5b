/** Reads what perftest saved: its terminal output, and its {@code --out_json} file. */
@NullMarked
package rdmabench.cli.log;

import org.jspecify.annotations.NullMarked;
