/** What the coordinators share: the probes, the measuring of bandwidth, the rules, and the findings for a failed test. */
@NullMarked
package rdmabench.judge;

import org.jspecify.annotations.NullMarked;
