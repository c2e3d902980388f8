package dev.lockstep.cli;

import dev.lockstep.cli.internal.common.SettingsFiles;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/**
 * The jars that {@code --plugin} names. While this is open they are in the thread's context class loader, which is where
 * ServiceLoader looks for connectors and functions, and which new threads inherit.
 */
final class Plugins implements AutoCloseable {
    private final ClassLoader previous = Thread.currentThread().getContextClassLoader();
    private final URLClassLoader loader;

    private Plugins(List<URL> jars) {
        loader = new URLClassLoader("plugins", jars.toArray(URL[]::new), previous);
        if (!jars.isEmpty()) {
            Thread.currentThread().setContextClassLoader(loader);
        }
    }

    static Plugins load(List<Path> paths) {
        List<URL> jars = new ArrayList<>();
        for (Path path : paths) {
            for (Path jar : Files.isDirectory(path) ? jarsIn(path) : List.of(path)) {
                jars.add(checked(jar));
            }
        }
        return new Plugins(jars);
    }

    private static List<Path> jarsIn(Path folder) {
        List<Path> jars;
        try (Stream<Path> files = Files.list(folder)) {
            jars = files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw unreadable(folder, String.valueOf(e.getMessage()));
        }
        if (jars.isEmpty()) {
            throw unreadable(folder, "the folder holds no jar");
        }
        return jars;
    }

    /** A class loader would silently skip a jar that is missing or damaged. */
    private static URL checked(Path jar) {
        try (JarFile unused = new JarFile(jar.toFile())) {
            return jar.toUri().toURL();
        } catch (ZipException e) {
            throw unreadable(jar, "it is not a jar");
        } catch (NoSuchFileException e) {
            throw unreadable(jar, "there is no such file");
        } catch (IOException e) {
            throw unreadable(jar, String.valueOf(e.getMessage()));
        }
    }

    private static LockstepException unreadable(Path path, String reason) {
        return SettingsFiles.unreadable(path, "plugin", reason);
    }

    @Override
    public void close() throws IOException {
        Thread.currentThread().setContextClassLoader(previous);
        loader.close();
    }
}
