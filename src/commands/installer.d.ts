declare module "*/install.sh" {
  const text: string;
  export default text;
}
