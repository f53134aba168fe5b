package rdmabench.os;

import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;

/** Checks for a library before a class that would fail to initialise without it. */
public final class SharedLibrary {
    private SharedLibrary() {}

    public static SymbolLookup require(String name, String remedy) {
        try {
            return SymbolLookup.libraryLookup(name, Arena.global());
        } catch (IllegalArgumentException e) {
            throw new RunException(name + " cannot be loaded: " + remedy, e);
        }
    }
}
