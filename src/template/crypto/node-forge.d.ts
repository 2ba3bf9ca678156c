// What the library has, and its published types lack.
import 'node-forge';

declare module 'node-forge' {
  namespace asn1 {
    function fromDer(bytes: string, options: Record<string, boolean>): Asn1;
  }
  namespace pki {
    function certificateExtensionsToAsn1(extensions: unknown[]): asn1.Asn1;
  }
}
