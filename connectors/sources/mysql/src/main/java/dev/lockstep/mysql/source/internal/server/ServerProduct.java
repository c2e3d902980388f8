package dev.lockstep.mysql.source.internal.server;

/** The two servers. Which one answers does not depend on the URL's scheme. */
public enum ServerProduct {
    MYSQL,
    MARIADB
}
