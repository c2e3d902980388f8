package dev.lockstep.core.internal.simulation.disk;

import java.util.regex.Pattern;

/**
 * Numbers temporary files in order. The JDK names them from a generator that takes no seed, and names decide the order
 * of listings and hash maps. It asks the file system to parse each name, which is the one chance to change it.
 */
final class TemporaryNames {
    private static final Pattern RANDOM_NUMBER = Pattern.compile("\\d{8,}");
    private static final String JDK_CALLER = "java.nio.file.TempFileHelper";
    private static final int FRAMES_TO_CALLER = 3;

    private long count;

    /** Leaves the names of all other callers as they are. */
    String withoutRandomness(String name) {
        boolean temporary = StackWalker.getInstance()
                .walk(frames -> frames.limit(FRAMES_TO_CALLER)
                        .anyMatch(frame -> frame.getClassName().equals(JDK_CALLER)));
        return temporary ? RANDOM_NUMBER.matcher(name).replaceFirst(Long.toString(++count)) : name;
    }
}
