/** The sandbox's one user, who owns every file in it. The id is the group's too, and is not root's. */
export const USER = { name: "executa", id: 1000 };
