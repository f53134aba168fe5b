/** Reads saved runs, and renders them as text, HTML, JUnit XML or CSV. */
@NullMarked
package rdmabench.cli.report;

import org.jspecify.annotations.NullMarked;
