const code = (lines) => `\`\`\`rust\n${Array.from({ length: lines }, (_, n) => `let value_${n} = ${n};\n`).join('')}\`\`\``;

/** The texts of 1,000 messages with code blocks. That of message 995 has 5,000 lines. */
export const heavyChat = () => Array.from({ length: 1000 }, (_, n) => (n === 0 ? 'Heavy' : `Message ${n}.\n\n${code(n === 995 ? 5000 : 5)}`));
